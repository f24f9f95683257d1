export * from '#sdk/author'
