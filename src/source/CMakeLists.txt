add_layer(source explain client)
