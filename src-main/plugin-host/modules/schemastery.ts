export { default } from '@deepseek-ai/schemastery'
