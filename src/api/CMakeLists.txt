find_program(PROTOC_C protoc-c REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/kubernetes.pb-c.c ${generated}/kubernetes.pb-c.h
  COMMAND ${CMAKE_COMMAND} -E make_directory ${generated}
  COMMAND ${PROTOC_C} --c_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR} kubernetes.proto
  DEPENDS kubernetes.proto)

add_layer(api base document PkgConfig::PROTOBUF_C)
target_sources(api PRIVATE ${generated}/kubernetes.pb-c.c)
target_include_directories(api SYSTEM PUBLIC ${generated})
