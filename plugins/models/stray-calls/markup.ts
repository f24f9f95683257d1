/** How model families write a tool call. A server that fails to parse it passes it on as text. */
const OPENINGS = [
  /<[｜|]+\s*DSML\s*[｜|]+\s*\w+[^>\n]*>/,
  /<[｜|]tool[▁_]calls?[▁_](?:section_)?begin[｜|]>/,
  /<(?:\w+:)?(?:tool_calls?|function_calls|tool_use)>(?=\s*(?:[<{[]|[\w-]+\s*<))/,
  /<invoke name="[^"\n]+">/,
  /<function=[\w-]+>/,
  /\[TOOL_CALLS\]/,
]

/** The opening of a tool call written as text. Markup in a code span or fence is being talked about, not attempted. */
export function findCallMarkup(text: string): string | undefined {
  const prose = text.replace(/```[^]*?(?:```|$)|`[^`\n]*`/g, '')
  return OPENINGS.map((opening) => opening.exec(prose)?.[0]).find(Boolean)
}
