{ global: tagaspi_*; tagaspix_*; local: *; };
