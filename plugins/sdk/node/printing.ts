/**
 * Electron has no printing in its DevTools protocol. So the kernel asks by leaving an empty file in this folder of the
 * browser's profile, and the PDF comes back under the same name with the other ending. An empty one is a failure.
 */
export const PRINTING = { folder: 'printing', request: '.request', answer: '.pdf' }
