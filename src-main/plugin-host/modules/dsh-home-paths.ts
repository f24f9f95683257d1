export { homePath as dshHomePath } from '#sdk/author'
