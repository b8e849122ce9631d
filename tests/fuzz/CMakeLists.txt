# NAME_fuzz.c is fuzzed from the files in seeds/NAME. Without QUOTA_FUZZ it is only compiled, so that
# it keeps up with the headers and clang-tidy can read it.
function(add_fuzzer name layer)
  if(QUOTA_FUZZ)
    add_executable(${name}_fuzz ${name}_fuzz.c)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzz OBJECT ${name}_fuzz.c)
  endif()
  target_link_libraries(${name}_fuzz PRIVATE ${layer})
endfunction()

add_fuzzer(document document)
add_fuzzer(json_list document)
add_fuzzer(message explain)
add_fuzzer(object quota)
add_fuzzer(quantity api)
add_fuzzer(wire_list api)
add_fuzzer(watch_stream client)
