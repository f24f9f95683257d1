// The one thing that pdf.js needs, does not bring, and the oldest browser that Bridle is built for lacks.
Promise.withResolvers ??= <Value>(): PromiseWithResolvers<Value> => {
  const resolvers = {} as PromiseWithResolvers<Value>
  resolvers.promise = new Promise((resolve, reject) => Object.assign(resolvers, { resolve, reject }))
  return resolvers
}
