# Put this file and stencil.c in a folder of their own, then: make
CC = mpicc
CFLAGS += $(shell pkg-config --cflags papitrace)
LDLIBS += $(shell pkg-config --libs papitrace)

stencil: stencil.c
