add_layer(output explain document)
