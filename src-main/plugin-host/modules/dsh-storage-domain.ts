export function defineDomain(spec: object): object {
  return spec
}

export function domainTable(valueSchema: unknown): object {
  return { valueSchema }
}
