#include "record/registry.h"

struct adapter *registered_adapters;

void adapter_register(struct adapter *adapter)
{
    adapter->next = registered_adapters;
    registered_adapters = adapter;
}
