import { format, getFileInfo, resolveConfig } from 'prettier';

/** Where a line breaks depends on how long the names are, so no template can know. */
export async function formatted(path: string, text: string): Promise<string> {
  const { ignored, inferredParser } = await getFileInfo(path, { ignorePath: '.prettierignore' });
  if (ignored || !inferredParser) return text;
  return format(text, { ...(await resolveConfig(path)), filepath: path });
}
