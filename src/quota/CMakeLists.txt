add_layer(quota api)
