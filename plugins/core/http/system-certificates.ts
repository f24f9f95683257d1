let added: Promise<void> | undefined

/** Adds the authorities in the system's store to those that come with Node, for every later connection of this process. */
export function trustSystemCertificates(report: (error: unknown) => void): Promise<void> {
  return (added ??= import('node:tls')
    .then((tls) => tls.setDefaultCACertificates([...tls.getCACertificates(), ...tls.getCACertificates('system')]))
    .catch(report))
}
