import './with-resolvers.ts'
import 'pdfjs-dist/legacy/build/pdf.worker.mjs'
