declare module 'virtual:xlsx-parser' {
  const dataUrl: string
  export default dataUrl
}
