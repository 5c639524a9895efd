// What the Content- fields of a header say of the body. Malformed values are read leniently.
import { decodeText, decodeValue } from './charset.ts';
import type { Part } from './example.ts';
import type { Header } from './header.ts';

export interface Content extends Omit<Part, 'text'> {
  boundary: string;
  /** RFC 3676: what stands in place of a soft line break, where the text is flowed. */
  softBreak: ' ' | '' | undefined;
}

const MAX_NAME = 256;
const MEDIA_TYPE = /^(?:\([^)]*\)|[\s"])*([\w.+-]{1,40}) ?\/ ?([\w.+-]{1,100})/;
const LABEL = /[\w.:-]{1,40}/;
// RFC 2045 §5.1, but for lost semicolons and quotes, and unquoted names with spaces.
const PARAMETER = /[;\s]([\w*-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"?|((?:[^;\s]|\s(?![\w*-]+=))*))/g;

type Parameters = Map<string, string>;

function parametersOf(value: string): Parameters {
  const parameters: Parameters = new Map();
  // Not `matchAll`, which makes a new regular expression each time.
  for (let match = PARAMETER.exec(value); match; match = PARAMETER.exec(value)) {
    const name = match[1].toLowerCase();
    if (!parameters.has(name)) parameters.set(name, match[2]?.replace(/\\(["\\])/g, '$1') ?? match[3].trim());
  }
  return parameters;
}

function percentDecoded(value: string): string {
  return value.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** A parameter's bytes, put together from its sections (RFC 2231 §3), and the charset that it names (§4). */
function parameter(parameters: Parameters, name: string): { bytes: string; charset: string } {
  if (parameters.size === 0) return { bytes: '', charset: '' };
  let bytes = '';
  let charset = '';
  for (let index = 0; ; index++) {
    const section = `${name}*${index}`;
    let encoded = parameters.get(`${section}*`) ?? (index === 0 ? parameters.get(`${name}*`) : undefined);
    const prefix = index === 0 && encoded?.match(/^([^']*)'[^']*'/);
    if (prefix) {
      charset = prefix[1].toLowerCase();
      encoded = encoded?.slice(prefix[0].length);
    }
    const piece = encoded === undefined ? parameters.get(section) : percentDecoded(encoded);
    if (piece === undefined) return { bytes: bytes || (parameters.get(name) ?? ''), charset };
    bytes += piece;
  }
}

function fileName(parameters: Parameters, name: string, bodyCharset: string): string {
  const { bytes, charset } = parameter(parameters, name);
  const text = charset ? decodeText(bytes, charset) : decodeValue(bytes, bodyCharset);
  // The end has the extension.
  return text.slice(-MAX_NAME);
}

function labelOf(value: string): string {
  return LABEL.exec(value)?.[0].toLowerCase() ?? '';
}

function softBreakOf(parameters: Parameters): Content['softBreak'] {
  if (parameters.get('format')?.toLowerCase() !== 'flowed') return undefined;
  return parameters.get('delsp')?.toLowerCase() === 'yes' ? '' : ' ';
}

export function contentOf(header: Header, defaultType: string): Content {
  const contentType = header.raw('content-type');
  const media = MEDIA_TYPE.exec(contentType);
  const parameters = parametersOf(contentType);
  const charset = labelOf(parameter(parameters, 'charset').bytes);
  const disposition = parametersOf(header.raw('content-disposition'));
  return {
    // RFC 2045 §5.2: a missing or invalid type is the default.
    type: media ? `${media[1]}/${media[2]}`.toLowerCase() : defaultType,
    name: fileName(disposition, 'filename', charset) || fileName(parameters, 'name', charset),
    charset,
    encoding: labelOf(header.raw('content-transfer-encoding').replace(/^\([^)]*\)/, '')),
    boundary: parameter(parameters, 'boundary').bytes.trimEnd(),
    softBreak: softBreakOf(parameters),
  };
}
