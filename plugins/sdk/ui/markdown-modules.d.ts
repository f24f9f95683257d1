declare module 'virtual:mermaid-url' {
  const url: string
  export default url
}
