declare module 'virtual:document-page/*' {
  const gzippedBase64: string
  export default gzippedBase64
}
