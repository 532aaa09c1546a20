// One rank's part in the vote, on its responder's thread. A subclass supplies the windows.
#pragma once

#include "deferred_free/deferrer.hpp"

namespace exeunt::deferred_free {

class Participant : public watch::agent::Resolver {
public:
    using Time = watch::agent::Time;

    watch::agent::Relief relieve(watch::agent::Job &job, const watch::Snapshot &snapshot,
                                 const watch::Findings &findings, Time waited) override {
        return deferrer_.relieve(job, snapshot, findings, waited);
    }
    std::optional<std::string> answer(std::string_view request, bool exiting) override;
    Time expire(Time now) override;

private:
    virtual Vote prepare(const DeferredFree &subject) = 0;
    virtual void settle(const DeferredFree &subject, bool commit, const std::string &freed) = 0;
    virtual void leave(const DeferredFree &subject) = 0;

    Deferrer deferrer_;
    std::optional<DeferredFree> prepared_;
    Time prepared_until_{0};
};

} // namespace exeunt::deferred_free
