polydom_add_plugin(PolydomPlugin Plugin.cpp)
polydom_configure(PolydomPlugin)
target_compile_definitions(PolydomPlugin PRIVATE POLYDOM_VERSION="${PROJECT_VERSION}")
