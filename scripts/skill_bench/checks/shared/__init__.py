"""Parts that several check types share. Everything one level up, but for `protocol`, is a check type."""
