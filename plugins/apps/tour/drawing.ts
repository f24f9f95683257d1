/** The sample project's canvas. */
export const DRAWING = 'cart.excalidraw'
