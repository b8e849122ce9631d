add_layer(source analysis client)
