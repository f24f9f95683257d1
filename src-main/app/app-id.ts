/** Windows shows an app's notifications only if it runs under the id that its installer gave the shortcut. */
export const APP_ID = 'app.bridle.desktop'
