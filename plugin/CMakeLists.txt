file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(kubectl-quota ${sources})
target_link_libraries(kubectl-quota PRIVATE completions source output tui Threads::Threads)
install(TARGETS kubectl-quota)
