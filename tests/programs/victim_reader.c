/* victim_reader ANCHOR LOCATION...: checks that each location of victim.c's trace has its regions
 * in order, and prints how many of their records are real and how many messages arrived. */
#include <otf2/otf2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int digit_of_string[4096], digit_of_region[4096];
static long calls, messages;

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef self, const char *text)
{
    (void)data;
    digit_of_string[self] = text[0] == 'r' && strlen(text) == 2 ? text[1] - '0' : -1;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef self, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    (void)data, (void)canonical, (void)description, (void)role, (void)paradigm, (void)flags;
    (void)file, (void)first_line, (void)last_line;
    digit_of_region[self] = digit_of_string[name];
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_boundary(OTF2_LocationRef location, OTF2_TimeStamp time,
                                     uint64_t position, void *data, OTF2_AttributeList *attributes,
                                     OTF2_RegionRef region)
{
    (void)location, (void)time, (void)position, (void)data;
    if (digit_of_region[region] < 0 || OTF2_AttributeList_GetNumberOfElements(attributes) > 0)
        return OTF2_CALLBACK_SUCCESS;
    return digit_of_region[region] == calls++ / 2 % 7 ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_ERROR;
}

static OTF2_CallbackCode on_receive(OTF2_LocationRef location, OTF2_TimeStamp time,
                                    uint64_t position, void *data, OTF2_AttributeList *attributes,
                                    uint32_t sender, OTF2_CommRef comm, uint32_t tag,
                                    uint64_t length)
{
    (void)location, (void)time, (void)position, (void)data, (void)attributes, (void)sender;
    (void)comm, (void)tag, (void)length;
    messages++;
    return OTF2_CALLBACK_SUCCESS;
}

int main(int argc, char **argv)
{
    uint64_t read;
    OTF2_Reader *reader = OTF2_Reader_Open(argv[1]);
    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *of_definitions = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(of_definitions, on_string);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(of_definitions, on_region);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, of_definitions, NULL);
    int failed = OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &read);

    OTF2_EvtReaderCallbacks *of_events = OTF2_EvtReaderCallbacks_New();
    OTF2_EvtReaderCallbacks_SetEnterCallback(of_events, on_boundary);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(of_events, on_boundary);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(of_events, on_receive);
    for (int i = 2; i < argc; i++) {
        OTF2_LocationRef location = strtoul(argv[i], NULL, 10);
        OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location);
        failed |= OTF2_Reader_ReadAllLocalDefinitions(
            reader, OTF2_Reader_GetDefReader(reader, location), &read);
        OTF2_Reader_RegisterEvtCallbacks(reader, events, of_events, NULL);
        calls = messages = 0;
        failed |= OTF2_Reader_ReadAllLocalEvents(reader, events, &read);
        printf("%ld %ld\n", calls, messages);
    }
    return failed != 0;
}
