// The reference page of the settings, made from the schema. `npm run docs` writes it, and a test fails
// when the page on disk has drifted from it.
import { getDefault, getDescription } from 'valibot';
import { schema } from '../src/config/schema.ts';

type Schema = Parameters<typeof getDescription>[0] & {
  wrapped?: Schema;
  item?: Schema;
  entries?: Record<string, Schema>;
  options?: unknown[];
};

const INTRODUCTION = `# Configuration

<!-- Made from src/config by \`npm run docs\`. -->

The configuration is one TOML file, in UTF-8. Every setting is optional, and a flag of \`serve\` wins over its setting.
A wrong key or value stops the command, and the error gives the file, the key and the fix.

| What | Where it is looked for, in order |
| --- | --- |
| The configuration | \`--config FILE\`; \`/etc/bogogate/bogogate.toml\`, unless \`--data\` names another store than that file's; the defaults |
| The data folder | \`--data DIR\`; \`data\`; \`/var/lib/bogogate\` if it exists; \`$XDG_DATA_HOME/bogogate\`, which is \`~/.local/share/bogogate\` by default |

If a user may not read the daemon's store, \`bogogate bogofilter\` uses that user's own.

An address is \`host:port\`, \`[::1]:port\` or the path of a socket. A relative path of a file or folder is relative to the
configuration's own folder. [config/bogogate.toml](../config/bogogate.toml) is a short example.
`;

function inner(node: Schema): Schema {
  return node.wrapped ?? node;
}

/** The table that a setting is, or is a list of. */
function tableOf(node: Schema): Schema | undefined {
  const table = inner(inner(node).item ?? node);
  return table.entries && table;
}

function describe(key: string, node: Schema): string {
  const description = getDescription(inner(node));
  if (!description) throw new Error(`the setting ${key} has no description`);
  return description;
}

function row(key: string, node: Schema): string {
  const fallback = getDefault(node);
  const shown = fallback === undefined ? (node.wrapped ? '' : 'required') : `\`${JSON.stringify(fallback)}\``;
  const choices = inner(node).type === 'picklist' ? inner(node).options : undefined;
  const oneOf = choices ? ` One of ${choices.map((choice) => `\`${choice}\``).join(', ')}.` : '';
  return `| \`${key}\` | ${shown} | ${describe(key, node).replaceAll('|', '\\|')}${oneOf} |\n`;
}

function sections(table: Schema, prefix: string): string {
  const entries = Object.entries(table.entries ?? {});
  const rows = entries.filter(([, node]) => !tableOf(node)).map(([key, node]) => row(key, node));
  let text = `| Setting | Default | Meaning |\n| --- | --- | --- |\n${rows.join('')}`;
  for (const [key, node] of entries) {
    const child = tableOf(node);
    if (!child) continue;
    const heading = inner(node).item ? `[[${prefix}${key}]]` : `[${prefix}${key}]`;
    text += `\n## \`${heading}\`\n\n${describe(key, node)}\n\n${sections(child, `${prefix}${key}.`)}`;
  }
  return text;
}

export function configurationPage(): string {
  return `${INTRODUCTION}\n${sections(schema as Schema, '')}`;
}
