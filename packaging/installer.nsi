; Installs for the current user, so it needs no administrator. build.py defines VERSION, APP, ICON and OUT.
Unicode true
; The app is 64-bit, so the installer is too wherever this NSIS can make one.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
Name "mcgui ${VERSION}"
OutFile "${OUT}"

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\mcgui"
InstallDir "$LOCALAPPDATA\Programs\mcgui"
InstallDirRegKey HKCU "${KEY}" InstallLocation

!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\mcgui-window.exe"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Only what we installed is removed: the folder may also hold the user's own files.
!macro RemoveApp
    ClearErrors
    Delete "$INSTDIR\mcgui-window.exe"
    Delete "$INSTDIR\mcgui.exe"
    ${If} ${Errors}
        MessageBox MB_ICONSTOP "mcgui is running. Close it, and try again." /SD IDOK
        Abort
    ${EndIf}
    RMDir /r "$INSTDIR\mcgui-files"
    RMDir /r "$INSTDIR\mcgui-licences"
!macroend

Section
    !insertmacro RemoveApp ; an older release's libraries must not mix with these
    SetOutPath "$INSTDIR"
    File /r "${APP}\*"
    WriteUninstaller "$INSTDIR\uninstall-mcgui.exe"
    CreateShortcut "$SMPROGRAMS\mcgui.lnk" "$INSTDIR\mcgui-window.exe"
    WriteRegStr HKCU "${KEY}" DisplayName "mcgui"
    WriteRegStr HKCU "${KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${KEY}" DisplayIcon "$INSTDIR\mcgui-window.exe"
    WriteRegStr HKCU "${KEY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${KEY}" UninstallString '"$INSTDIR\uninstall-mcgui.exe"'
SectionEnd

Section Uninstall
    !insertmacro RemoveApp
    Delete "$INSTDIR\uninstall-mcgui.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\mcgui.lnk"
    DeleteRegKey HKCU "${KEY}"
SectionEnd
