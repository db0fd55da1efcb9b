# The wordfilter program. Only these targets need its libraries.
#
#   make cli [WITH_GRPC=yes|no]    builds bin/wordfilter, with gRPC if grpc++ is installed
#   make install-cli [PREFIX=...]

PKG_CONFIG ?= pkg-config
PREFIX ?= /usr/local
WITH_GRPC ?= $(shell $(PKG_CONFIG) --exists grpc++ 2>/dev/null && echo yes)

ifeq ($(WITH_GRPC),yes)
CLI_PACKAGES = libpq hunspell zlib grpc++
EXCLUDED_SOURCES = %/no_grpc.cpp
else
CLI_PACKAGES = libpq hunspell zlib
EXCLUDED_SOURCES = %/grpc.cpp
endif

CLI_OBJS = $(call list_objects,$(CORE_BUILD),$(call find_sources,src/cli src/base src/text src/bloom))
CLI_FLAGS = $(shell $(PKG_CONFIG) --cflags $(CLI_PACKAGES)) -DWORDFILTER_VERSION=\"$(EXTVERSION)\"
CLI_LIBS = $(shell $(PKG_CONFIG) --libs $(CLI_PACKAGES)) -lcsv $(CORE_LIBS) -pthread
LINT_FLAGS += -DWORDFILTER_VERSION='"$(EXTVERSION)"'

.PHONY: cli install-cli
cli: bin/wordfilter

# gRPC and Hunspell load the distribution's libstdc++. With --exclude-libs, the program's static copy exports no
# symbols, so those libraries never use a mixture of the two.
bin/wordfilter: $(CLI_OBJS)
	@mkdir -p $(@D)
	$(COMPILER) $(LDFLAGS) -o $@ $(CLI_OBJS) $(STATIC_RUNTIME) -Wl,--exclude-libs,ALL $(CLI_LIBS)

$(CORE_BUILD)/$(UNIFIED)/src/cli/%.o: $(UNIFIED)/src/cli/%.cpp | $(DEPENDENCIES_FOUND) build/cli-dependencies-found
	$(call compile,$(CLI_FLAGS))

# This unit only parses options. Optimizing CLI11 is slow and has no benefit.
$(CORE_BUILD)/$(UNIFIED)/src/cli/UnifiedSource.o: CLI_FLAGS += -O0 -U_FORTIFY_SOURCE

build/cli-dependencies-found:
	@$(PKG_CONFIG) --exists libpq hunspell zlib || \
		{ echo "On Debian or Ubuntu: apt install pkg-config libpq-dev libhunspell-dev zlib1g-dev" >&2; exit 1; }
	$(call require_header,CLI/Version.hpp,libcli11-dev)
	$(call require_header,nlohmann/json_fwd.hpp,nlohmann-json3-dev)
	$(call require_header,csv.h,libcsv-dev)
	$(if $(filter yes,$(WITH_GRPC)),$(call require_header,protozero/version.hpp,libprotozero-dev))
	@mkdir -p $(@D) && touch $@

install-cli: bin/wordfilter
	install -D $< '$(DESTDIR)$(PREFIX)/bin/wordfilter'
