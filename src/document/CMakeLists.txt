add_layer(document base PkgConfig::JANSSON PkgConfig::YAML)
