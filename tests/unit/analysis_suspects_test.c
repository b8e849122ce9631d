#include "analysis/suspects.h"
#include "objects.h"

struct sighting {
    int64_t at, pods_known_until;
    int version, stored; /* of a quota on pods, of which there are none */
    enum row_state expected;
};

static int64_t known_until(void *context, const char *resource)
{
    const struct sighting *sighting = context;
    return text_equal(resource, PODS) ? sighting->pods_known_until : sighting->at;
}

static void follow(struct sighting *sightings, size_t count)
{
    struct cluster cluster = cluster_of_version("v1.34.0");
    struct suspects suspects = {0};
    store_cover(&cluster.store, PODS, NULL, NULL);
    for (struct sighting *each = sightings; each < sightings + count; each++) {
        struct audit audit = {.cluster = &cluster};
        cluster_add(&cluster, QUOTAS,
                    arena_printf(&audit.arena,
                                 "{'metadata':{'name':'q','namespace':'n','resourceVersion':'%d'},"
                                 "'spec':{'hard':{'pods':'9'}},"
                                 "'status':{'hard':{'pods':'9'},'used':{'pods':'%d'}}}",
                                 each->version, each->stored));
        audit_count_store(&audit, &(struct selection){0});
        suspects_review(&suspects, &audit, &(struct look){each->at, known_until, each});
        assert_int_equal(audit.quotas.items[0]->rows.items[0].state, each->expected);
        audit_free(&audit);
    }
    suspects_free(&suspects);
    store_free(&cluster.store);
}

#define FOLLOW(...)                                                                                \
    do {                                                                                           \
        struct sighting sightings[] = {__VA_ARGS__};                                               \
        follow(sightings, COUNT_OF(sightings));                                                    \
    } while (0)

TEST(a_quiet_difference_is_drift_once_it_has_lasted)
{
    FOLLOW({0, 0, 1, 1, ROW_CHANGING}, {499, 499, 1, 1, ROW_CHANGING}, {500, 500, 1, 1, ROW_DRIFT});
}

TEST(a_busy_quota_takes_longer)
{
    FOLLOW({0, 0, 1, 1, ROW_CHANGING}, {900, 900, 2, 1, ROW_CHANGING},
           {1800, 1800, 3, 1, ROW_CHANGING}, {2000, 2000, 4, 1, ROW_DRIFT});
}

TEST(agreement_starts_the_wait_over)
{
    FOLLOW({0, 0, 1, 1, ROW_CHANGING}, {600, 600, 1, 1, ROW_DRIFT}, {700, 700, 2, 0, ROW_OK},
           {800, 800, 3, 1, ROW_CHANGING});
}

TEST(nothing_is_confirmed_against_a_stale_list)
{
    FOLLOW({0, 0, 1, 1, ROW_CHANGING}, {9000, 100, 1, 1, ROW_CHANGING},
           {9500, 9500, 1, 1, ROW_DRIFT});
}

TEST(a_create_in_flight_does_not_hide_confirmed_drift)
{
    FOLLOW({0, 0, 1, 1, ROW_CHANGING}, {600, 600, 1, 1, ROW_DRIFT}, {9000, 9000, 2, 2, ROW_DRIFT},
           {9100, 9100, 2, 1, ROW_DRIFT}, {9200, 9200, 3, 3, ROW_DRIFT},
           {10300, 10300, 4, 4, ROW_CHANGING});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quiet_difference_is_drift_once_it_has_lasted),
        cmocka_unit_test(a_busy_quota_takes_longer),
        cmocka_unit_test(agreement_starts_the_wait_over),
        cmocka_unit_test(nothing_is_confirmed_against_a_stale_list),
        cmocka_unit_test(a_create_in_flight_does_not_hide_confirmed_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
