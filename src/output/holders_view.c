#include "output/holders_view.h"

#include "base/text.h"
#include "output/data.h"
#include "output/table.h"
#include "quota/readable.h"

static void add_holding(struct table *table, const struct holding *holding)
{
    struct arena *arena = table->printer->arena;
    size_t count = holding->holders.count;
    struct quantity *amounts = ARENA_ARRAY(arena, struct quantity, count);
    const char **texts = ARENA_ARRAY(arena, const char *, count);
    for (size_t index = 0; index < count; index++) {
        amounts[index] = holding->holders.items[index]->amount;
    }
    readable_row(arena, holding->row->key, amounts, count, texts);
    for (size_t index = 0; index < count; index++) {
        bool summed = index + 1 == count && holding->summed;
        const struct holder *holder = holding->holders.items[index];
        const char *label = summed ? arena_printf(arena, "(%zu more)", holding->summed)
                                   : holder_label(arena, holder);
        int share = quantity_percent(holder->amount, holding->row->actual);
        table_add(table,
                  (struct cell[]){{holding->quota->namespace, STYLE_PLAIN},
                                  {holding->quota->name, STYLE_PLAIN},
                                  {printer_key(table->printer, holding->row->key), STYLE_PLAIN},
                                  {label, summed ? STYLE_FAINT : STYLE_PLAIN},
                                  {arena_printf(arena, "%zu", holder->objects), STYLE_PLAIN},
                                  {texts[index], STYLE_PLAIN},
                                  {arena_printf(arena, "%d%%", share), STYLE_PLAIN},
                                  {text_or(holder_idleness(arena, holder), ""), STYLE_GOOD}});
    }
}

void holders_print_table(const struct printer *printer, const struct holdings *holdings,
                         bool all_namespaces)
{
    struct column columns[] = {
        {"NAMESPACE", .hidden = !all_namespaces},
        {.heading = "QUOTA"},
        {.heading = "RESOURCE"},
        {.heading = "HOLDER"},
        {"COUNT", .right = true},
        {"AMOUNT", .right = true},
        {"SHARE", .right = true},
        {"IDLE", .hidden = true},
    };
    struct table table = {printer, columns, COUNT_OF(columns), {0}};
    LIST_EACH (holding, *holdings) {
        if (holding->row->actual.value > 0) {
            add_holding(&table, holding);
        }
        LIST_EACH (holder, holding->holders) {
            columns[COUNT_OF(columns) - 1].hidden &= !(*holder)->idle_amount.present;
        }
    }
    if (table.rows.count) {
        table_print(&table);
    }
}

static json_t *holder_data(const struct holding *holding, const struct holder *holder)
{
    json_t *data = json_pack(
        "{so so so so so sI so}", "namespace", data_text(holding->quota->namespace), "quota",
        data_text(holding->quota->name), "resource", data_text(holding->row->key), "kind",
        data_text(holder->kind), "name", data_text(holder->name), "objects",
        (json_int_t)holder->objects, "amount", data_quantity(holder->amount));
    if (holder->idle_amount.present) {
        json_object_set_new(data, "idle",
                            json_pack("{so sI sI sI}", "amount", data_quantity(holder->idle_amount),
                                      "finished", (json_int_t)holder->idle_objects[IDLE_FINISHED],
                                      "deleting", (json_int_t)holder->idle_objects[IDLE_DELETING],
                                      "unmounted",
                                      (json_int_t)holder->idle_objects[IDLE_UNMOUNTED]));
    }
    return data;
}

void holders_print_data(const struct printer *printer, const struct holdings *holdings)
{
    json_t *unchecked = json_array();
    LIST_EACH (holding, *holdings) {
        if (!holding->row->actual.present) {
            json_array_append_new(
                unchecked,
                json_pack("{so so so so}", "namespace", data_text(holding->quota->namespace),
                          "quota", data_text(holding->quota->name), "resource",
                          data_text(holding->row->key), "message",
                          data_text(row_why_uncounted(printer->arena, holding->row))));
        }
    }
    struct data_writer writer =
        data_begin(printer, "QuotaHolders", json_pack("{so}", "unchecked", unchecked), "holders");
    LIST_EACH (holding, *holdings) {
        LIST_EACH (holder, holding->holders) {
            data_add(&writer, holder_data(holding, *holder));
        }
    }
    data_end(&writer);
}
