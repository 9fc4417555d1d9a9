#!/bin/sh
# The one installer, which `make install`, `make dist` and CMake run. It prints each file, relative to FOLDER.
#
#   install.sh LIBRARY VERSION FOLDER
#
# A DLL's import library must lie at ../lib/medvox.lib, seen from the DLL.
set -eu
library=$1 version=$2 folder=$3
checkout=$(dirname "$0")/..

# Makes room for a file, whose full path is then in $file. A program may be running the old one, so that is unlinked.
place() {
  file=$folder/$1
  install -d "${file%/*}"
  rm -f "$file"
  printf '%s\n' "$1"
}

copy() {
  place "$2"
  install -m 644 "$checkout/$1" "$file"
}

link() {
  place "lib/$2"
  ln -s "$1" "$file"
}

fill_in() {
  place "$1"
  sed "s/@PROJECT_VERSION@/$version/" "$checkout/cmake/${1##*/}.in" > "$file"
  chmod 644 "$file"
}

case $library in
  *.dll)
    place lib/medvox.lib
    install -m 644 "$(dirname "$library")/../lib/medvox.lib" "$file"
    place bin/medvox.dll
    ;;
  *.dylib)
    place lib/libmedvox.dylib
    ;;
  *)
    link "libmedvox.so.$version" libmedvox.so.1
    link libmedvox.so.1 libmedvox.so
    place "lib/libmedvox.so.$version"
    ;;
esac
install -m 755 "$library" "$file"

headers=$(cd "$checkout" && find include -type f)
for header in $headers; do copy "$header" "$header"; done
for name in medvoxConfig.cmake medvoxTarget.cmake; do copy "cmake/$name" "lib/cmake/medvox/$name"; done
for name in LICENSE NOTICE THIRD-PARTY-LICENSES; do copy "$name" "share/licenses/medvox/$name"; done
fill_in lib/cmake/medvox/medvoxConfigVersion.cmake
fill_in lib/pkgconfig/medvox.pc
