# cmake -Dstem=PATH [-Dsdk=NAME] [-Dxcrun=PROGRAM] -P McemmMetallib.cmake
#
# Compiles PATH.metal to PATH.metallib, in the language version of its manifest.

cmake_minimum_required(VERSION 3.21)
if(NOT DEFINED sdk)
  set(sdk macosx)
endif()
if(NOT DEFINED xcrun)
  set(xcrun xcrun)
endif()

file(READ "${stem}.manifest.json" manifest)
string(JSON version GET "${manifest}" languageVersion)
# Before Metal 3, each platform had a language of its own.
set(standard metal${version})
if(version VERSION_LESS 3 AND sdk MATCHES "^macosx")
  string(PREPEND standard macos-)
elseif(version VERSION_LESS 3)
  string(PREPEND standard ios-)
endif()

execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  "${xcrun}" -sdk ${sdk} metal -std=${standard} -c "${stem}.metal" -o "${stem}.air")
execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
  "${xcrun}" -sdk ${sdk} metal "${stem}.air" -o "${stem}.metallib")
