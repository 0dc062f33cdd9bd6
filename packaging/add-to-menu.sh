#!/bin/sh
# Puts mcgui in this user's applications menu. Run it again if you move this folder.
set -eu
app=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications"

# Inside quotes, an entry needs " ` $ and \ escaped; then every backslash and per cent sign is doubled.
program=$(printf '%s' "$app/mcgui-window" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v -e '^#' -e '^Exec=' -e '^Icon=' "$app/mcgui.desktop"
    printf 'Exec="%s" %%f\nIcon=%s\n' "$program" "$app/icon.svg"
} >"$data/applications/mcgui.desktop"
printf 'mcgui is in your menu. To take it out, delete %s\n' "$data/applications/mcgui.desktop"
