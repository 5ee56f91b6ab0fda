polydom_add_program(polydom-csmith SOURCES Campaign.cpp Instrument.cpp Judge.cpp
                    LIBRARIES polydom::llvm polydom-process)
