#include "analysis/evidence.h"

#include "analysis/tally.h"
#include "base/text.h"
#include "quota/pod.h"

/* Gates combine only where they bear on the same kind. Smaller sets come first. */
static const uint64_t GATE_SETS[GATE_SET_COUNT] = {
    RULE_BIT(RULE_OPTIONAL_NODE_PORTS),
    RULE_BIT(RULE_DEVICE_EXTENDED),
    RULE_BIT(RULE_CLAIM_ALLOCATED),
    RULE_BIT(RULE_ATTRIBUTES_CLASS),
    RULE_BIT(RULE_CLAIM_ALLOCATED) | RULE_BIT(RULE_ATTRIBUTES_CLASS),
    RULE_BIT(RULE_SIDECARS),
    RULE_BIT(RULE_RESIZE),
    RULE_BIT(RULE_POD_LEVEL),
    RULE_BIT(RULE_SIDECARS) | RULE_BIT(RULE_RESIZE),
    RULE_BIT(RULE_SIDECARS) | RULE_BIT(RULE_POD_LEVEL),
    RULE_BIT(RULE_RESIZE) | RULE_BIT(RULE_POD_LEVEL),
    RULE_BIT(RULE_SIDECARS) | RULE_BIT(RULE_RESIZE) | RULE_BIT(RULE_POD_LEVEL),
};

void evidence_note_sighting(struct audit *audit, struct audit_row *row, bool malformed)
{
    if (!row->evidence) {
        row->evidence = ARENA_NEW(&audit->arena, struct evidence);
    }
    struct evidence *evidence = row->evidence;
    struct sighting seen = {malformed ? 0 : row_drift(row).value, malformed, 1};
    size_t kept = 0;
    evidence->findings_hold = false;
    LIST_EACH (earlier, evidence->sightings) {
        if (earlier->difference == seen.difference && earlier->malformed == malformed) {
            seen.count += earlier->count;
            evidence->findings_hold = earlier == LIST_LAST(evidence->sightings);
        } else {
            evidence->sightings.items[kept++] = *earlier;
        }
    }
    evidence->sightings.count = kept;
    LIST_PUSH(&audit->arena, evidence->sightings, seen);
}

int evidence_sightings(const struct audit_row *row)
{
    return row->evidence->findings_hold ? LIST_LAST(row->evidence->sightings)->count : 0;
}

void evidence_reset(struct audit_row *row)
{
    if (row->evidence) {
        row->evidence->findings = (struct findings){0};
    }
}

static millis sum(millis left, millis right)
{
    return quantity_add((struct quantity){.value = left}, (struct quantity){.value = right}).value;
}

static void add_clue(struct audit *audit, struct clue *clue, const struct object *object,
                     millis amount)
{
    if (!amount) {
        return;
    }
    clue->amount = sum(clue->amount, amount);
    clue->objects++;
    if (!clue->name || strcmp(object->metadata->name, clue->name) < 0) {
        clue->name = arena_strdup(&audit->arena, object->metadata->name);
    }
}

/* How many copies of the object make up the excess in every row of its kind; 0 if none do. */
static int64_t multiple_in_excess(const struct audit_quota *quota, const struct witness *witness)
{
    millis multiple = 0;
    LIST_EACH (row, quota->rows) {
        if (!tally_row_counts(row, witness->object->resource, witness->evaluation.rules) ||
            row->state == ROW_UNCHECKED) {
            continue;
        }
        millis excess = row->state == ROW_OK ? 0 : LIST_LAST(row->evidence->sightings)->difference;
        millis charge = tally_charge(row, &witness->usage).value;
        if (!excess && !charge) {
            continue;
        }
        if (excess <= 0 || charge <= 0 || excess % charge ||
            (multiple && excess / charge != multiple)) {
            return 0;
        }
        multiple = excess / charge;
    }
    return multiple <= INT32_MAX ? (int64_t)multiple : 0;
}

static void note_copies(struct audit *audit, struct findings *findings, const struct object *object,
                        int64_t multiple)
{
    if (multiple && (!findings->multiple || multiple <= findings->multiple)) {
        if (multiple != findings->multiple) {
            findings->copies = (struct clue){0};
        }
        findings->multiple = multiple;
        add_clue(audit, &findings->copies, object, 1);
    }
}

static void try_gates(const struct audit_quota *quota, const struct audit_row *row,
                      struct witness *witness)
{
    uint64_t gated = rules_gated(witness->evaluation.rules);
    for (int set = 0; set < GATE_SET_COUNT; set++) {
        struct evaluation evaluation = witness->evaluation;
        struct rules flipped = rules_flipped(evaluation.rules, GATE_SETS[set]);
        evaluation.rules = &flipped;
        if (GATE_SETS[set] & ~gated ||
            !tally_row_counts(row, witness->object->resource, &flipped)) {
            continue;
        }
        if (!witness->by_gates[set]) {
            struct usage usage = usage_of(&evaluation, witness->object);
            witness->by_gates[set] = ARENA_CLONE(evaluation.arena, &usage);
        }
        if (scopes_match(&quota->scopes, &witness->by_gates[set]->traits, &flipped)) {
            millis *total = &row->evidence->findings.by_gates[set];
            *total = sum(*total, tally_charge(row, witness->by_gates[set]).value);
        }
    }
}

static void examine_pod(struct audit *audit, const struct audit_row *row,
                        const struct witness *witness)
{
    const struct object *object = witness->object;
    struct findings *findings = &row->evidence->findings;
    enum pod_life life = pod_life(object->pod, audit->cluster->now);
    bool has_statuses = object->pod->status->n_container_statuses > 0;
    if (life == POD_FINISHED || (life == POD_LIVE && !has_statuses)) {
        return;
    }
    /* The same pod as admission last saw it: not deleted, and with no resize under way. */
    ObjectMeta metadata = *object->metadata;
    PodStatus status = *object->pod->status;
    Pod pod = {object->pod->base, &metadata, object->pod->spec, &status};
    metadata.deletion_timestamp = NULL;
    if (life == POD_LIVE) {
        status.n_container_statuses = status.n_init_container_statuses = status.n_conditions = 0;
    }
    struct usage admitted = usage_of(
        &witness->evaluation,
        &(struct object){.resource = object->resource, .metadata = &metadata, .pod = &pod});
    add_clue(
        audit, life == POD_LIVE ? &findings->resizing : &findings->past_grace, object,
        quantity_subtract(tally_charge(row, &admitted), tally_charge(row, &witness->usage)).value);
}

void evidence_gather(struct audit *audit, struct audit_quota *quota, struct witness *witness)
{
    const struct object *object = witness->object;
    const struct rules *rules = witness->evaluation.rules;
    bool matches = scopes_match(&quota->scopes, &witness->usage.traits, rules);
    int64_t multiple = matches ? multiple_in_excess(quota, witness) : 0;
    LIST_EACH (row, quota->rows) {
        if (!row->open || !row->evidence) {
            continue;
        }
        try_gates(quota, row, witness);
        if (!matches || !tally_row_counts(row, object->resource, rules)) {
            continue;
        }
        struct findings *findings = &row->evidence->findings;
        note_copies(audit, findings, object, multiple);
        if (object->metadata->initializers && object->metadata->initializers->n_pending) {
            add_clue(audit, &findings->uninitialized, object,
                     tally_charge(row, &witness->usage).value);
        }
        if (object->whole && resource_is(object->resource, PODS)) {
            examine_pod(audit, row, witness);
        }
    }
}

uint64_t evidence_explaining_gates(const struct audit_quota *quota, const struct audit_row *row,
                                   uint64_t candidates)
{
    if (row->state != ROW_DRIFT || row->gap || !row->resource || !row->stored.present ||
        !quantity_equal(row->hard, row->enforced)) {
        return 0;
    }
    for (int set = 0; set < GATE_SET_COUNT; set++) {
        bool explains = !(GATE_SETS[set] & ~candidates) &&
                        row->evidence->findings.by_gates[set] == row->stored.value;
        /* Rows that the gates do not touch may have drifted for reasons of their own. */
        LIST_EACH (other, quota->rows) {
            if (explains && other->state == ROW_DRIFT && other->resource == row->resource) {
                millis gated = other->evidence->findings.by_gates[set];
                explains = gated == other->stored.value || gated == other->actual.value;
            }
        }
        if (explains) {
            return GATE_SETS[set];
        }
    }
    return 0;
}
