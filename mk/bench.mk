# The programs that bench/suites and bench/accuracy/try run.
link_benchmark = $(COMPILER_CXX) $(OPTIMIZE) -o $@ $^ $(1) $(CORE_LIBS) -pthread
list_benchmark_objects = $(patsubst %.cpp,$(CORE_BUILD)/%.o,$(wildcard bench/$(1)/*.cpp))

$(CORE_BUILD)/accuracy-hits: $(call list_benchmark_objects,accuracy) $(CORE_OBJS)
	$(call link_benchmark)

build/bench-engine: $(call list_benchmark_objects,engine) $(CORE_OBJS)
	$(call link_benchmark,-lbenchmark -lhs -ldl)

$(CORE_BUILD)/profanity-speed: $(call list_benchmark_objects,profanity) $(CORE_OBJS)
	$(call link_benchmark,-lbenchmark -lhs)

.SECONDARY: $(call list_benchmark_objects,mentions)
build/bench-mentions-%: $(CORE_BUILD)/bench/mentions/%.o $(CORE_OBJS)
	$(call link_benchmark)
