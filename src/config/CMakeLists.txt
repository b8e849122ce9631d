add_layer(config base document PkgConfig::JANSSON Threads::Threads)
