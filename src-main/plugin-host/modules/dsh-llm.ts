export { createUserMessage } from '#sdk/messages'
