/** Whether the text is letters and digits of any script, with the given signs after its first character. */
export function isName(text: string, signs: string, mostCharacters: number): boolean {
  // Unicode's classes take a millisecond to compile, which a start with ASCII names is spared.
  const plain = /^[ -~]*$/.test(text) ? text : text.replaceAll(/[\p{L}\p{N}]|(?<!^)\p{M}/gu, 'a')
  const isAllowed = (each: string, index: number): boolean =>
    /[a-z\d]/i.test(each) || (index > 0 && signs.includes(each))
  return plain.length > 0 && plain.length <= mostCharacters && plain.split('').every(isAllowed)
}
