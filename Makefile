EXTENSION = wordfilter
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(EXTENSION).control)

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs 2>/dev/null)
ifeq ($(and $(wildcard $(PGXS)),$(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h)),)
$(error "$(PG_CONFIG)" does not lead to PostgreSQL's server headers. Install postgresql-server-dev-VERSION, \
	or set PG_CONFIG to your server's pg_config)
endif

# Objects that include server headers are kept apart for each server installation.
PG_BUILD := build/pg-$(firstword $(shell $(PG_CONFIG) --version --includedir-server | cksum))
PG_OBJS = $(call list_objects,$(PG_BUILD),$(call find_sources,src/pg))

.DEFAULT_GOAL := all
include mk/core.mk

MODULE_big = wordfilter
OBJS = $(PG_OBJS) $(CORE_OBJS)
SHLIB_LINK = $(STATIC_RUNTIME) -Wl,--version-script=src/pg/exports.map $(CORE_LIBS)
INSTALL_SQL = build/$(EXTENSION)--$(EXTVERSION).sql
UPGRADE_SQL = build/$(EXTENSION)--0.2.0--$(EXTVERSION).sql
DATA = $(wildcard sql/upgrade/$(EXTENSION)--*.sql)
DATA_built = $(INSTALL_SQL) $(UPGRADE_SQL)
REGRESS = $(sort $(basename $(notdir $(wildcard expected/*.out))))
REGRESS_OPTS = --encoding=UTF8 --no-locale --load-extension=$(EXTENSION)

override with_llvm = no
include $(PGXS)

# A major version changes the server's internals in ways that the compiler misses, so only tested ones build.
ifeq ($(filter 15 16 17 18 19,$(MAJORVERSION)),)
$(error wordfilter supports PostgreSQL 15 to 19, but "$(PG_CONFIG)" belongs to $(MAJORVERSION))
endif

# Link as we compile: the server's own flags may name another toolchain, and another ICU than our headers'.
override COMPILER = $(COMPILER_CXX) $(OPTIMIZE) $(USER_CXXFLAGS)
override LDFLAGS = -Wl,--as-needed -Wl,-z,relro -Wl,-z,now $(USER_LDFLAGS)

PG_INCLUDES = -isystem $(includedir_server) -idirafter src/pg/compat -D_GNU_SOURCE
# PostgreSQL's headers need its aliasing and overflow rules; those of 15 still say `register`.
PG_DIALECT = -fno-strict-aliasing -fwrapv -Wno-register

# PG_OPTIMIZE follows OPTIMIZE, so that tests on a further server can build just these objects for debugging.
$(PG_BUILD)/%.o: %.cpp | $(DEPENDENCIES_FOUND)
	$(call compile,$(PG_INCLUDES) $(PG_DIALECT) $(PG_OPTIMIZE))

# Relink when the list of objects changes, as it does with PG_CONFIG.
$(shlib): build/objects src/pg/exports.map
build/objects: FORCE
	$(call update_file,echo $(OBJS))

INSTALL_PARTS = $(sort $(wildcard sql/install/*.sql))
$(INSTALL_SQL): $(INSTALL_PARTS)
	@mkdir -p $(@D)
	cat $^ >$@

# sql/upgrade/README.md explains the parts.
REPLACED_PARTS = $(filter-out %.once.sql,$(INSTALL_PARTS))
$(UPGRADE_SQL): sql/upgrade/before.sql $(REPLACED_PARTS) sql/upgrade/after.sql
	@mkdir -p $(@D)
	sed -E 's/^CREATE (FUNCTION|PROCEDURE|VIEW) /CREATE OR REPLACE \1 /' $^ >$@

clean: clean-build
.PHONY: clean-build
clean-build:
	rm -rf build bin

include $(filter-out mk/core.mk,$(wildcard mk/*.mk))
-include $(shell find build -name '*.d' 2>/dev/null)
