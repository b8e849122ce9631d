add_layer(client api base config PkgConfig::CURL)
