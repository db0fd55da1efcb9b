# The source archive for PGXN, made from the last commit.
DIST_NAME = $(EXTENSION)-$(EXTVERSION)

.PHONY: dist
dist:
	@mkdir -p build
	git archive --format=zip --prefix=$(DIST_NAME)/ -o build/$(DIST_NAME).zip HEAD
