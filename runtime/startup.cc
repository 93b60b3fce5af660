#include "runtime/startup.h"

#include <algorithm>
#include <set>

#include "runtime/base/network_interfaces.h"
#include "runtime/machine/resources.h"

namespace gasket {
namespace {

// Raised with any change to what ranks say to each other.
constexpr std::uint32_t kProtocolVersion = 1;

}  // namespace

Startup::Startup(Environment& environment, const Limits& limits, std::string preferred_network)
    : environment_(environment), preferred_network_(std::move(preferred_network)), founding_{} {
  founding_.limits = limits;
  log::set_rank(environment.bootstrap->rank());
  if (environment.bootstrap->size() > kMaxRanks) {
    throw Error(Status::bad_environment, text("a job has at most {} ranks", kMaxRanks));
  }
}

std::unique_ptr<Runtime> Startup::advance(const Deadline& deadline) {
  struct Round {
    void (Startup::*contribute)(ByteWriter&);
    void (Startup::*conclude)(Replies&);
  };
  static constexpr std::array<Round, 3> kRounds = {{{&Startup::introduce, &Startup::meet},
                                                    {&Startup::offer, &Startup::choose},
                                                    {&Startup::build, &Startup::agree}}};
  for (; round_ < kRounds.size(); ++round_, contribution_.reset()) {
    if (!contribution_) {
      ByteWriter writer;
      try {
        (this->*kRounds[round_].contribute)(writer.put(kProtocolVersion).put(Status::success));
      } catch (const std::exception& failure) {
        writer = {};
        writer.put(kProtocolVersion).put(status_of(failure));
        writer.put_text(failure.what());
      }
      contribution_ = writer.take();
    }
    const auto contributions = environment_.bootstrap->exchange(*contribution_, deadline);
    if (!contributions) return nullptr;
    Replies replies = open_replies(*contributions);
    (this->*kRounds[round_].conclude)(replies);
  }
  return std::move(runtime_);
}

Startup::Replies Startup::open_replies(const std::vector<Bytes>& contributions) const {
  const Rank self = environment_.bootstrap->rank();
  Replies replies(contributions.begin(), contributions.end());
  // This rank's own failure, if it has one, is the one that it reports.
  for (Rank step = 0; step < replies.size(); ++step) {
    const Rank rank = (self + step) % replies.size();
    ByteReader& reply = replies[rank];
    if (reply.get<std::uint32_t>() != kProtocolVersion) {
      throw Error(Status::bad_environment, text("rank {} runs another version of Gasket", rank));
    }
    if (const auto status = reply.get<Status>(); status != Status::success) {
      throw Error(status, (rank == self ? "" : text("rank {}: ", rank)) + reply.get_text());
    }
  }
  return replies;
}

void Startup::introduce(ByteWriter& writer) {
  const Settings& settings = environment_.services.settings();
  if (!settings.errors().empty())
    throw Error(Status::bad_environment, join(settings.errors(), "; "));
  if (environment_.bootstrap->rank() == 0) {
    for (const std::string& warning : settings.warnings()) log::warning("{}", warning);
  }
  transport_setting_ = normal_transport_setting(settings.text("GASPI_TRANSPORT"));
  RankCard::of_this_process(founding_.limits).write(writer);
  writer.put_text(transport_setting_);
  if (environment_.bootstrap->rank() != 0) return;
  fill_randomly(founding_.job.secret);
  writer.put(founding_.job.secret).put_text(preferred_network_);
}

void Startup::meet(Replies& replies) {
  const Rank self = environment_.bootstrap->rank();
  Limits& limits = founding_.limits;
  std::vector<RankCard> cards;
  std::string first_setting;
  for (ByteReader& reply : replies) {
    const RankCard& card = cards.emplace_back(RankCard::read(reply));
    limits.job_notifications = std::max(limits.job_notifications, card.notifications);
    limits.job_reduction_bytes = std::max(limits.job_reduction_bytes, card.reduction_bytes);
    const std::string setting = reply.get_text();
    if (cards.size() == 1) first_setting = setting;
    if (setting == first_setting) continue;
    throw Error(
        Status::bad_environment,
        text("GASPI_TRANSPORT is {:?} on rank 0 but {:?} on rank {}; give all ranks the same",
             first_setting, setting, cards.size() - 1));
  }
  Job& job = founding_.job = job_from(cards, self);
  job.secret = replies.front().get<decltype(job.secret)>();
  preferred_network_ = replies.front().get_text();
  founding_.crowding = crowding_from(cards, self, cpu_quota());
  on_own_network_stack_.resize(job.hosts.size());
  for (Rank rank = 0; rank < job.size(); ++rank) {
    on_own_network_stack_[job.members[rank].host] = share_network_stack(cards[rank], cards[self]);
  }
}

void Startup::offer(ByteWriter& writer) {
  const Job& job = founding_.job;
  // Two sockets for each peer, some for its transport, and a file for each segment and group.
  allow_open_files(2048 + 8 * std::uint64_t(job.size()));
  menu_ = TransportMenu::survey(environment_.loader, transport_setting_, job.spans_hosts(),
                                job.local_size > 1);
  writer.put_text(menu_.local ? menu_.local->name : "").put(std::uint32_t(menu_.networks.size()));
  for (const Candidate& network : menu_.networks)
    writer.put_text(network.name).put(network.offer.priority);
  if (!job.spans_hosts()) return;

  const bool loopback_suffices = !std::ranges::contains(on_own_network_stack_, false);
  founding_.tcp_listener = listen_on_tcp(loopback_suffices);
  writer.put(port_of(founding_.tcp_listener.get()));
  if (job.local_rank != 0) return;
  const InterfaceFilter filter(environment_.services.text_setting("GASPI_INTERFACE"));
  for (const IpAddress& address : filter.addresses()) writer.put(address);
}

void Startup::choose(Replies& replies) {
  Job& job = founding_.job;
  std::vector<NetworkOffers> offers;
  std::string local_name;
  for (ByteReader& reply : replies) {
    if (std::string name = reply.get_text(); !name.empty()) local_name = std::move(name);
    Job::Member& member = job.members[offers.size()];
    NetworkOffers& offered = offers.emplace_back();
    for (auto count = reply.get<std::uint32_t>(); count > 0; --count) {
      const std::string name = reply.get_text();
      offered[name] = reply.get<int>();
    }
    if (job.spans_hosts()) member.control_port = reply.get<std::uint16_t>();
    while (!reply.rest().empty()) {
      job.hosts[member.host].addresses.push_back(std::bit_cast<in6_addr>(reply.get<IpAddress>()));
    }
  }

  if (job.spans_hosts()) keep_useful_addresses();

  const std::string network_name = choose_network(offers, preferred_network_);
  founding_.local_transport = menu_.local;
  for (const Candidate& network : menu_.networks) {
    if (network.name == network_name) founding_.network_transport = network;
  }
  founding_.hosts_share_memory = !local_name.empty();
  founding_.transport_name = join(split(local_name + "," + network_name, ','), ",");
  if (founding_.transport_name.empty()) founding_.transport_name = "shm";
}

void Startup::keep_useful_addresses() {
  Job& job = founding_.job;
  const std::vector<InterfaceAddress> interfaces = interface_addresses();
  std::set<IpAddress> own;
  for (const InterfaceAddress& entry : interfaces) own.insert(entry.subnet.address);
  const auto is_own = [&](in6_addr address) {
    return own.contains(std::bit_cast<IpAddress>(address));
  };
  const auto is_on_own_subnet = [&](in6_addr address) {
    return std::ranges::any_of(interfaces, [&](const InterfaceAddress& entry) {
      return entry.subnet.contains(std::bit_cast<IpAddress>(address));
    });
  };
  for (std::size_t host = 0; host < job.hosts.size(); ++host) {
    std::vector<in6_addr>& addresses = job.hosts[host].addresses;
    // An address that this host has too, such as a container bridge's, leads nowhere else.
    std::erase_if(addresses, is_own);
    std::stable_partition(addresses.begin(), addresses.end(), is_on_own_subnet);
    if (on_own_network_stack_[host]) addresses = {loopback_address()};
  }
}

void Startup::build(ByteWriter& writer) {
  for (const Job::Host& host : founding_.job.hosts) {
    if (host.addresses.empty() && founding_.job.spans_hosts()) {
      throw Error(Status::bad_environment,
                  text("host {} has no IP address by which this one could reach it; bring up an "
                       "interface, or check GASPI_INTERFACE",
                       host.name));
    }
  }
  runtime_ = std::make_unique<Runtime>(environment_, std::move(founding_));
  const Routes::Agreement proposal = runtime_->routes.proposal();
  writer.put(std::uint8_t(proposal.device_atomics)).put(proposal.max_message);
}

void Startup::agree(Replies& replies) {
  Routes::Agreement agreement{true, SIZE_MAX};
  for (ByteReader& reply : replies) {
    agreement.device_atomics &= reply.get<std::uint8_t>() != 0;
    agreement.max_message = std::min(agreement.max_message, reply.get<std::size_t>());
  }
  runtime_->routes.agree(agreement);
  runtime_->membership.start();
  const Job& job = runtime_->job;
  log::info("joined over {}; ranks: {}, hosts: {}", runtime_->transport_name, job.size(),
            job.hosts.size());
}

}  // namespace gasket
