// The floor for a launch: Electron with one window of Bridle's size, and a field in it.
const { app, BrowserWindow, Menu } = require('electron')

app.setPath('userData', `${process.env.BRIDLE_HOME}/empty-app`)
Menu.setApplicationMenu(null)
void app.whenReady().then(() => new BrowserWindow({ width: 1280, height: 840 }).loadFile(`${__dirname}/index.html`))
