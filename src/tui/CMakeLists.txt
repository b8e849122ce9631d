add_layer(tui source output PkgConfig::NCURSES Threads::Threads)
