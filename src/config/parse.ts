// From the text of a configuration file to checked settings. A mistake is a `UserError` that gives the
// file, the key and the fix.
import * as v from 'valibot';
import { UserError } from '../errors.ts';
import { printable } from '../printable.ts';
import { type Settings, schema } from './schema.ts';

type Issue = v.BaseIssue<unknown>;

function keyOf(issue: Issue): string {
  const steps = (issue.path ?? []).map(({ key }) => (typeof key === 'number' ? `[${key + 1}]` : `.${key}`));
  return printable(steps.join('').slice(1));
}

/** The keys of the table that `path` leads to, through lists and defaults. */
function keysAt(path: unknown[]): string[] {
  type Node = { wrapped?: Node; item?: Node; entries?: Record<string, Node> };
  const unwrap = (node: Node): Node => (node.wrapped ? unwrap(node.wrapped) : node);
  let node = schema as Node;
  for (const key of path)
    node = unwrap((typeof key === 'number' ? node.item : node.entries?.[`${key}`]) ?? {});
  return Object.keys(node.entries ?? {});
}

function unknownKey(issue: Issue): string {
  const path = (issue.path ?? []).map(({ key }) => key);
  const name = String(path.pop());
  const homes = keysAt([]).filter((table) => keysAt([table]).includes(name));
  const elsewhere =
    homes.length > 0 ? `move it under ${homes.map((table) => `[${table}]`).join(' or ')}, or ` : '';
  return `${keyOf(issue)} is not a setting; ${elsewhere}use one of ${keysAt(path).join(', ')}`;
}

function describe(issue: Issue): string {
  if (issue.type !== 'strict_object') {
    return `${keyOf(issue)} must be ${issue.message}, not ${printable(JSON.stringify(issue.input) ?? 'empty')}`;
  }
  if (issue.expected === 'never') return unknownKey(issue);
  if (issue.input === undefined) return `${keyOf(issue)} is missing; add it`;
  return `${keyOf(issue)} must be a table; write [${keyOf(issue)}] on a line of its own, with its settings below`;
}

/** Checks a parsed document, and fills in the defaults. `origin` names it in messages. */
export function checkSettings(document: unknown, origin: string): Settings {
  const result = v.safeParse(schema, document, { abortPipeEarly: true });
  if (!result.success)
    throw new UserError(result.issues.map((issue) => `${origin}: ${describe(issue)}`).join('\n'));
  const { ham_cutoff = -1, spam_cutoff = 2 } = result.output.scoring;
  if (ham_cutoff > spam_cutoff) {
    throw new UserError(`${origin}: scoring.ham_cutoff must be at or below scoring.spam_cutoff; swap them`);
  }
  return result.output;
}

export async function parseSettings(bytes: Uint8Array, file: string): Promise<Settings> {
  const { parse, TomlError } = await import('smol-toml');
  if (bytes.includes(0))
    throw new UserError(`${file} is not UTF-8 text, which TOML must be; save it as UTF-8`);
  try {
    return checkSettings(parse(new TextDecoder().decode(bytes)), file);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const [problem] = error.message.replace('Invalid TOML document: ', '').split('\n');
    const lines = error.codeblock.trimEnd();
    throw new UserError(`${file}, line ${error.line}: ${problem} (text goes in "straight quotes")\n${lines}`);
  }
}
