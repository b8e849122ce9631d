add_layer(client base config PkgConfig::CURL)
