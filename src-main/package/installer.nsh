; Windows has this folder on every user's PATH, so the installer never has to rewrite that variable.
!define BRIDLE_COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\bridle.cmd"

!macro customInstall
  ; Through the variable, because cmd would misread a user's name that is not ASCII.
  FileOpen $0 "${BRIDLE_COMMAND}" w
  FileWrite $0 '@"%LOCALAPPDATA%\Programs\${APP_FILENAME}\resources\bin\bridle.cmd" %*$\r$\n'
  FileClose $0
!macroend

!macro customUnInstall
  Delete "${BRIDLE_COMMAND}"
!macroend
