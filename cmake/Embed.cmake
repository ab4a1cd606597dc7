# Writes OUTPUT: for each of FILES a row `{"name", "text"},` or, with HASH set,
# one string that changes whenever any of them does.

set(rows "")
foreach(file IN LISTS FILES)
  get_filename_component(name ${file} NAME)
  file(READ ${file} text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
if(HASH)
  string(SHA1 hash "${rows}")
  set(rows "\"${hash}\"\n")
endif()
file(WRITE ${OUTPUT} "${rows}")
