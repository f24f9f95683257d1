// What written documents look like.
export const FONTS = { latin: 'Calibri', eastAsian: 'Microsoft YaHei', code: 'Consolas' }
export const COLORS = {
  heading: '1F3864',
  text: '262626',
  muted: '595959',
  line: 'BFC5CE',
  shade: 'E9EEF6',
  link: '0563C1',
}

export function isChinese(text: string): boolean {
  return /\p{Script=Han}/u.test(text)
}

/** Of its longest line, in Latin letters. A Chinese character takes two. */
export function widthOf(text: string): number {
  return text.split('\n').reduce((most, line) => Math.max(most, line.replaceAll(/[\u2E80-\uFFEF]/g, 'xx').length), 0)
}
