{ global: gasket_component; local: *; };
