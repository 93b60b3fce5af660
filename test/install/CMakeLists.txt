cmake_minimum_required(VERSION 4.4)
project(profiled C)

find_package(GPI2 1.6 REQUIRED)

add_executable(shared profiled.c)
target_link_libraries(shared GPI2::GPI2)

add_executable(static profiled.c)
target_link_libraries(static GPI2::GPI2-static)
